#!/usr/bin/env node
import { runProgram } from './terminal/program';

void runProgram(process.argv);
