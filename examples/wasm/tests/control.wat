;; Branches that drop operands, blocks with parameters, tables of labels and of functions, and the traps of calls.
(module
  (type $unary (func (param i32) (result i32)))
  (table 4 funcref)
  (elem (i32.const 0) $double $pair)
  (elem (table 0) (offset i32.const 2) func $double)
  (global $calls (mut i64) (i64.const 0))

  (func $double (type $unary) (i32.shl (local.get 0) (i32.const 1)))
  (func $pair (export "return") (param i32) (result i32 i64)
    i32.const 9
    (block (result i32) i64.const 8 (return (local.get 0) (i64.const 2)))
    unreachable)

  (func (export "br_if") (param i32) (result i32 i32 i32)
    i32.const 1
    block $out (result i32 i32)
      i32.const 2
      block (param i32) (result i32 i32)
        i32.const 3 i32.const 4 local.get 0
        br_if $out
        drop
      end
    end $out)

  (func (export "br_table") (param i32) (result i32)
    (block $l (result i32)
      (i32.add (i32.const 100)
        (block $l (result i32) (; the inner name (; hides ;) the outer ;)
          (i32.add (i32.const 10) (block (result i32) (br_table 0 $l 2 (i32.const 1) (local.get 0))))))))

  (func (export "loop") (param $n i32) (result i32)
    i32.const 1
    (loop $more (param i32) (result i32)
      (i32.mul (i32.const 3))
      (br_if $more (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))

  (func (export "if") (param i32) (result i32 i64)
    i32.const 5
    local.get 0
    if $x (param i32) (result i32) call $double else $x nop end $x
    (select (result i64) (i64.const 1) (i64.const 2) (local.get 0)))

  (func (export "call_indirect") (param i32) (result i32) (call_indirect (type $unary) (i32.const 21) (local.get 0)))

  (func $count (export "count") (result i64)
    (global.set $calls (i64.add (global.get $calls) (i64.const 1)))
    (global.get $calls))
  (func (export "unreachable") (drop (call $count)) unreachable select drop)
  (func $forever (export "forever") (call $forever)))

(invoke "return" (i32.const 7))
(invoke "br_if" (i32.const 0))
(invoke "br_if" (i32.const 1))
(invoke "br_table" (i32.const 0))
(invoke "br_table" (i32.const 1))
(invoke "br_table" (i32.const -1))
(invoke "loop" (i32.const 4))
(invoke "if" (i32.const 0))
(invoke "if" (i32.const 1))
(invoke "call_indirect" (i32.const 2))
(invoke "call_indirect" (i32.const 1))
(invoke "call_indirect" (i32.const 3))
(invoke "call_indirect" (i32.const 4))
(invoke "unreachable")
(invoke "forever")
(invoke "count")
