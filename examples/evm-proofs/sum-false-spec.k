// The claims of sum-spec.k, each with one mistake.
requires "sum.k"

module SUM-FALSE-SPEC
  imports SUM

  // The word of memory that holds the result costs 3 gas.
  claim [sum]:
    <k> call(_, summer, 0, encode(N:Word), Gas)
     => #outcome(Success, encode(sumTo(nat(N))), Gas -Int 52 *Int nat(N) -Int 40) </k>
    <fork> Osaka </fork>
    <accounts> _ => ?_ </accounts>
    <touched> _ => ?_ </touched>
    requires Gas >=Int 52 *Int nat(N) +Int 43

  // The first round adds N itself.
  claim [loop]:
    <k> #run ... </k>
    <fork> Osaka </fork>
    <code> code(summer) </code>
    <destinations> destinations(summer) </destinations>
    <pc> 3 => 20 </pc>
    <stack> (N => 0p256) : (Sum => Sum +MInt word(sumTo(nat(N) -Int 1))) : .Stack </stack>
    <height> 2 </height>
    <gas> Gas => Gas -Int 52 *Int nat(N) -Int 20 </gas>
    requires Gas >=Int 52 *Int nat(N) +Int 20
    [circularity]
endmodule
