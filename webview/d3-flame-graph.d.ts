// The package ships no types. This is the part of it that we use.
declare module 'd3-flame-graph' {
  interface Node {
    data: { name: string; value: number; other: number };
  }
  interface FlameGraph {
    (selection: unknown): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    transitionDuration(ms: number): this;
    inverted(isInverted: boolean): this;
    sort(isSorted: boolean): this;
    setLabelHandler(label: (node: Node) => string): this;
    setColorMapper(colour: (node: Node, original: string) => string): this;
  }
  export default function flamegraph(): FlameGraph;
}
