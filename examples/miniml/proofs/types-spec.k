// Claims about the type checker, for all names and literals.

requires "../types.md"

module TYPES-SPEC
  imports TYPES

  // An identity function that `let` names can be used at two types.
  claim [polymorphism]:
    <k> infer(let F:Id = fun X:Id -> X in (F _:Int, F _:Bool)) => int ** bool </k>
    <solved> .Map </solved>

  // No function can be applied to itself.
  claim [self-application]:
    <k> infer(fun X:Id -> X X) => X needs an infinite type </k>
    <solved> .Map => ?_ </solved>
endmodule
