;; Fibonacci numbers twice over: by recursion in the folded style, and by a loop in the flat one.
(module
  (func $recursive (export "recursive") (param $n i32) (result i32)
    (if (result i32) (i32.lt_u (local.get $n) (i32.const 2))
      (then (local.get $n))
      (else
        (i32.add (call $recursive (i32.sub (local.get $n) (i32.const 1)))
                 (call $recursive (i32.sub (local.get $n) (i32.const 2)))))))

  (func (export "iterative") (param $n i32) (result i64) (local $a i64) (local $b i64)
    i64.const 1
    local.set $b
    block $finished
      loop $again
        local.get $n
        i32.eqz
        br_if $finished
        local.get $a
        local.get $b
        local.tee $a
        i64.add
        local.set $b
        local.get $n
        i32.const 1
        i32.sub
        local.set $n
        br $again
      end
    end
    local.get $a))

(invoke "recursive" (i32.const 20))
(invoke "iterative" (i32.const 20))
(invoke "iterative" (i32.const 92))
