"""Inputs of any size, made from patterns."""

FAMILY_SYNTAX = """
  syntax Exp ::= "op{n}" "(" Exp "," Exp ")"          [seqstrict]
               | "let{n}" Id "=" Exp "in" Exp "end" [strict(2)]
               | "fold{n}" "(" Exp "," Exp ")"        [strict(1)]
"""
FAMILY_RULES = """
  syntax Int ::= f{n}(Int, Int) [function, total]
  rule f{n}(A, B) => (A *Int {n} +Int B) %Int 1000003 requires A >Int B
  rule f{n}(A, B) => B -Int A +Int {n} requires A <=Int B
  rule <k> op{n}(A:Int, B:Int) => f{n}(A, B) ... </k> <count> C => C +Int 1 </count>
  rule <k> let{n} X = V:Int in E end => E ~> restore(M) ... </k> <env> M => M[X <- V] </env>
  rule fold{n}(0, _) => {n}
  rule fold{n}(N:Int, E) => op{n}(E, fold{n}(N -Int 1, E)) requires N >Int 0
"""
RULES_IN_FAMILY = FAMILY_RULES.count(" rule ")
LANGUAGE = """module WIDE-SYNTAX
  imports DOMAINS-SYNTAX
  syntax Exp ::= Int | Id
{syntax}endmodule

module WIDE
  imports WIDE-SYNTAX
  imports DOMAINS
  syntax KResult ::= Int
  syntax KItem ::= restore(Map)
  configuration <k> $PGM:Exp </k> <env> .Map </env> <count> 0 </count>
  rule <k> X:Id => V ... </k> <env> ... X |-> V ... </env>
  rule <k> _:Int ~> (restore(M) => .K) ... </k> <env> _ => M </env>
{rules}endmodule
"""
CLAIM = """
  claim <k> if (x <= {n}) {{ y = {n} - x; }} else {{ y = x - {n}; }} => .K </k>
        <vars> x |-> X:Int y |-> (_ => ?Y:Int) </vars>
    ensures ?Y ==Int absInt(X -Int {n})
"""
CLAIMS = """requires "{definition}"
module DISTANCES-SPEC
  imports IMP
  syntax Id ::= "x" [token] | "y" [token]
{claims}endmodule
"""


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.format(n=n) for n in range(count))


def language(rules: int) -> str:
    """The module WIDE, with about so many rules, besides those for strictness."""
    families = rules // RULES_IN_FAMILY
    return LANGUAGE.format(syntax=numbered(FAMILY_SYNTAX, families), rules=numbered(FAMILY_RULES, families))


def claims(definition: str, count: int) -> str:
    """The module DISTANCES-SPEC, about IMP."""
    return CLAIMS.format(definition=definition, claims=numbered(CLAIM, count))
