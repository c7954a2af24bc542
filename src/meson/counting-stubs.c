/*
 * Linked into each binary of a build that counts work, in place of the
 * compiler's own libraries.  The counts are read by work-counter.c, if that is
 * loaded, and nothing is ever written to a .gcda file.
 */
#include <stdint.h>

#pragma weak patchbench_block
#pragma weak patchbench_compare
extern void patchbench_block(void *site);
extern void patchbench_compare(void *site, uint64_t constant, uint64_t value);

#define STUB __attribute__((visibility("hidden"))) void

STUB __gcov_init(void) {}
STUB __gcov_exit(void) {}
STUB __gcov_merge_add(void) {}

STUB
__sanitizer_cov_trace_pc(void)
{
	if (patchbench_block)
		patchbench_block(__builtin_return_address(0));
}

/* A threshold is a constant of some width.  Those below 4 are mostly flags and kinds. */
#define WITH_CONSTANT(BYTES, Type) \
	STUB __sanitizer_cov_trace_const_cmp##BYTES(Type constant, Type value) \
	{ \
		if (constant >= 4 && patchbench_compare) \
			patchbench_compare(__builtin_return_address(0), constant, value); \
	}

WITH_CONSTANT(2, uint16_t)
WITH_CONSTANT(4, uint32_t)
WITH_CONSTANT(8, uint64_t)

STUB __sanitizer_cov_trace_const_cmp1(void) {}
STUB __sanitizer_cov_trace_cmp1(void) {}
STUB __sanitizer_cov_trace_cmp2(void) {}
STUB __sanitizer_cov_trace_cmp4(void) {}
STUB __sanitizer_cov_trace_cmp8(void) {}
STUB __sanitizer_cov_trace_cmpf(void) {}
STUB __sanitizer_cov_trace_cmpd(void) {}
STUB __sanitizer_cov_trace_switch(void) {}
