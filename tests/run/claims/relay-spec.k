requires "relay.k"

module RELAY-SPEC
  imports RELAY

  claim [loop]: <k> loop => .K ... </k> <n> N => 0 </n> <sum> S => S +Int 2 *Int N </sum> requires N >=Int 0
  claim [declares]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => 2 *Int N </sum> requires N >=Int 0 [depends(loop)]
  claim [leans]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => 2 *Int N </sum> requires N >=Int 0
  claim [given]: <k> opaque => .K ... </k> [trusted]
  claim <k> enter => .K </k>
endmodule

module BROKEN-SPEC
  imports RELAY

  claim [loop]: <k> loop => .K ... </k> <n> N => 0 </n> <sum> S => S +Int 2 *Int N </sum>
  claim [true-anyway]: <k> short => .K </k> <n> _ => 0 </n> <sum> _ => 4 </sum> [depends(loop)]
  claim [false-too]: <k> start => .K </k> <n> -1 => 0 </n> <sum> _ => -2 </sum> [depends(loop)]
  claim [needs-it]: <k> start => .K </k> <n> N => 0 </n> <sum> _ => 2 *Int N </sum> requires N >=Int 0 [depends(loop)]
endmodule

module EMPTY-SPEC
  imports RELAY
endmodule
