module MACROS
  imports INT

  configuration <k> $PGM:Shape </k>

  syntax Ints ::= List{Int, ","}
  syntax Shape ::= box(Int, Int) | circle(Int) | both(Shape, Shape) | "dot" | area(Shape) | "nothing"
                 | square(Int) [macro]
                 | "unit"      [alias]
                 | "angular"   [macro]
                 | all(Ints)   [macro-rec]
                 | once(Ints)  [macro]
                 | grow(Int)   [macro-rec]

  rule square(N) => box(N, N)
  rule square(0) => dot [priority(10)]
  rule unit => box(1, 1)
  rule angular => box(_, _) #Or dot [unboundVariables(_)]
  rule all(.Ints) => nothing
  rule all(N, Ns) => both(circle(N), all(Ns))
  rule once(N, Ns) => both(circle(N), once(Ns))
  rule grow(N) => both(dot, grow(N))

  rule area(angular #as Shape) => both(Shape, square(1))
endmodule
