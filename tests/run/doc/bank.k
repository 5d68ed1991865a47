/*
 * # A bank
 *
 * Accounts are cells, and `<ledger>` records what happens to them. The fee is $\lfloor n / 10 \rfloor$.
 */

module BANK-SYNTAX
  imports DOMAINS-SYNTAX

  syntax Amount ::= Int
                  | "(" Amount ")"    [bracket]
                  > left:
                    Amount "*" Amount [strict]
                  | Amount "//" Amount [strict, symbol(_//_)] // rounds towards zero
                  > Amount "+" Amount [strict, left]

  syntax Order ::= "open" Id | "close" Id
                 | pay(to: Id, amount: Amount) [strict(2)]
  syntax Orders ::= List{Order, ";"}
endmodule

module BANK
  imports BANK-SYNTAX
  imports DOMAINS

  configuration <k> $PGM:Orders </k>
                // everybody who has one
                <accounts>
                  <account multiplicity="*" type="Map">
                    <owner> nobody:Id </owner>
                    <balance> 0 </balance> // never negative
                  </account>
                </accounts>
                <ledger> .List </ledger>

  syntax KResult ::= Int
  syntax Id ::= "nobody" [token]

  rule O:Order; Os => O ~> Os
  rule .Orders => .K
  rule A:Int + B:Int => A +Int B
  // rule A * B => 0

  rule [open]: <k> open X => .K ... </k>
               <accounts> .Bag => <account> <owner> X </owner> ... </account> ... </accounts>

  rule [close]: <k> close X => .K ... </k>
                (<account> <owner> X </owner> <balance> 0 </balance> </account> => .Bag)

  // Only the part of a cell that changes is marked.
  rule [pay]: <k> (pay(X, N:Int) => .K) ~> _ </k>
              <account> <owner> X </owner> <balance> B => B +Int N -Int fee(N) </balance> </account>
              <ledger> ... .List => ListItem(N) </ledger> // newest last
    requires N >Int 0 andBool (B <Int 100 orBool N <=Int 5)

  syntax Int ::= fee(Int) [function]
  rule fee(N) => N /Int 10 requires N >=Int 0

  // ```run
  // open ann; pay(ann, 15 + 5)
  // ```
  // ```result
  // <balance> 18 </balance> <ledger/>
  // ```
endmodule
