// The sum that some bytecode returns and its exact price, with no claim about its loop.

requires "../../../examples/evm-proofs/sum.k"

module CODE-SPEC
  imports SUM

  claim [right]:
    <k> call(_, summer, 0, encode(N:Word), Gas)
     => #outcome(Success, encode(sumTo(nat(N))), Gas -Int 52 *Int nat(N) -Int 43) </k>
    <fork> Osaka </fork>
    <accounts> _ => ?_ </accounts>
    <touched> _ => ?_ </touched>
    requires Gas >=Int 52 *Int nat(N) +Int 43

  claim [wrong]:
    <k> call(_, summer, 0, encode(N:Word), Gas)
     => #outcome(Success, encode(sumTo(nat(N)) modInt 256), Gas -Int 52 *Int nat(N) -Int 43) </k>
    <fork> Osaka </fork>
    <accounts> _ => ?_ </accounts>
    <touched> _ => ?_ </touched>
    requires Gas >=Int 52 *Int nat(N) +Int 43
endmodule
