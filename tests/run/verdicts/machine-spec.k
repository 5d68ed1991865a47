requires "machine.k"

module MACHINE-SPEC
  imports MACHINE

  claim [counts]: <k> countdown => .K ... </k> <n> N => 0 </n> <total> T => T +Int N </total>
    requires N >=Int 0 [circularity]
  claim [may-land-heads]: <k> toss => heads </k> [one-path]
  claim [functional]: half(2 *Int N) => N

  claim [lands-heads]: <k> toss => heads </k>
  claim [wrong-entry]: <k> put(2) => .K </k> <n> N </n> <store> 1 |-> 10 2 |-> (0 => 20) 3 |-> 30 </store>
    requires 20 <=Int N andBool N <Int 22
  claim [wrong-function]: half(2 *Int N) => 0 requires 0 <=Int N andBool N <=Int 1
  claim [divides]: <k> divide => .K </k> <n> Divisor </n> <total> 6 => ?_ </total> requires Divisor <Int 5

  claim [consults]: <k> consult => .K </k> <n> 1 => 2 </n>
  claim [impossible]: <k> countdown => heads </k> <n> N </n> requires N >Int 0 andBool N <Int 0
  claim [cubes]: <k> consult => .K </k> <n> X => ?_ </n> <total> Y </total> <store> 0 |-> Z:Int </store>
    ensures X *Int X *Int X +Int Y *Int Y *Int Y +Int Z *Int Z *Int Z =/=Int 33

  claim [climbs]: <k> climb => .K </k> <n> 0 => ?_ </n>
  claim [grows]: <k> grow => .K </k> <n> 0 => ?_ </n> <store> .Map => ?_ </store>
  claim [unrolls]: <k> countdown => .K </k> <n> N => 0 </n> <total> 0 => N </total> requires N >=Int 0
  claim [digs]: <k> dig => .K </k> <n> _ => 0 </n>
endmodule
