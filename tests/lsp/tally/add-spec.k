requires "tally.k"

module ADD-SPEC
  imports TALLY
  claim [one]: <k> add Amount:Int => .K ... </k> <total> Old => Old +Int Amount </total>
  claim [two]: <k> add twice(1) => .K ... </k> <total> 0 => 2 </total> [depends(one)]
endmodule
