// Moving the elements of a list to another, one at a time, reverses it.

requires "reverse.k"

module REVERSE-SPEC
  imports REVERSE-LEMMAS

  claim [loop]:
    <k> while (!empty(from)) { to = cons(head(from), to); from = tail(from); } => .K ... </k>
    <vars> from |-> (A:Ints => nil) to |-> (B:Ints => append(reverse(A), B)) </vars>
    [circularity]

  claim [program]:
    <k> to = nil; while (!empty(from)) { to = cons(head(from), to); from = tail(from); } => .K </k>
    <vars> from |-> (A:Ints => nil) to |-> (_ => reverse(A)) </vars>
    [depends(loop)]
endmodule
