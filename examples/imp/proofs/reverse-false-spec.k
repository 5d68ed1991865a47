// The elements do not keep their order.

requires "reverse.k"

module REVERSE-FALSE-SPEC
  imports REVERSE-LEMMAS

  claim [loop]:
    <k> while (!empty(from)) { to = cons(head(from), to); from = tail(from); } => .K ... </k>
    <vars> from |-> (A:Ints => nil) to |-> (B:Ints => append(A, B)) </vars>
    [circularity]
endmodule
