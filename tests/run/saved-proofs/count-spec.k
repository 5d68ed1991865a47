requires "count.k"

module COUNT-SPEC
  imports COUNT

  rule [twice]: twice(N) => 2 *Int N [simplification]

  claim [loop]: <k> loop => .K ... </k> <n> N => 0 </n> <sum> S => S +Int 2 *Int N </sum> requires N >=Int 0
  claim [start]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => twice(N) </sum> requires N >=Int 0
endmodule

module LONG-SPEC
  imports COUNT

  claim [long]: <k> loop => .K </k> <n> 5000 => 0 </n> <sum> S => S +Int 10000 </sum>
  claim [endless]: <k> climb => .K </k> <n> 0 => ?_ </n>
endmodule
