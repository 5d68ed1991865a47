requires "shop.k"

module SHOP-SPEC
  imports SHOP

  claim [sale]:
    <k> sell X N:Int; => .K </k> <door> "open" </door> <shelf> X |-> (Have:Int => ?_) </shelf>
    requires N >Int 0 andBool Have >=Int 0
endmodule
