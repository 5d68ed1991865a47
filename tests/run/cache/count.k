requires "step.k"

module COUNT
  imports STEP

  configuration <k> $N:Int </k>

  rule <k> N:Int => N +Int step </k> requires N <Int 10
endmodule
