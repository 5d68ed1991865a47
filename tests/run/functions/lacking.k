module LACKING
  imports INT

  syntax Int ::= double(Int) [function, hook(EXOTIC.double)]
               | digest(Int) [function, hook(EXOTIC.digest)]
               | unused(Int) [function, hook(EXOTIC.unused)]
  rule double(N) => 2 *Int N

  syntax KItem ::= job(Int)
  rule job(N) => double(digest(N))
endmodule
