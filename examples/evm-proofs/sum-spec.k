// The sum and its exact price, for every argument.
requires "sum.k"

module SUM-SPEC
  imports SUM

  claim [sum]:
    <k> call(_, summer, 0, encode(N:Word), Gas)
     => #outcome(Success, encode(sumTo(nat(N))), Gas -Int 52 *Int nat(N) -Int 43) </k>
    <fork> Osaka </fork>
    <accounts> _ => ?_ </accounts>
    <touched> _ => ?_ </touched>
    requires Gas >=Int 52 *Int nat(N) +Int 43
    [depends(loop)]

  claim [loop]:
    <k> #run ... </k>
    <fork> Osaka </fork>
    <code> code(summer) </code>
    <destinations> destinations(summer) </destinations>
    <pc> 3 => 20 </pc>
    <stack> (N => 0p256) : (Sum => Sum +MInt word(sumTo(nat(N)))) : .Stack </stack>
    <height> 2 </height>
    <gas> Gas => Gas -Int 52 *Int nat(N) -Int 20 </gas>
    requires Gas >=Int 52 *Int nat(N) +Int 20
    [circularity]
endmodule
