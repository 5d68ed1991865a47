// An equation makes fresh values, so they are drawn from outside the configuration.
module FRESH
  imports DOMAINS

  syntax KItem ::= "left" | "right" | "idle"
  syntax Int ::= "new" [function]
  rule new => !N:Int

  configuration <a> left </a> <b> right </b> <first> new </first> <c> idle </c>

  rule <a> left => new </a>
  rule <b> right => new </b>
  rule <c> idle => idle </c> <a> left </a>
endmodule
