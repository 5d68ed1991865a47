;; Sieves the numbers below SIZE in memory, and folds the primes into a checksum through a call.
(module
  (memory 1)
  (func $mix (param $sum i64) (param $prime i32) (result i64)
    (i64.xor (i64.rotl (local.get $sum) (i64.const 5)) (i64.extend_i32_u (local.get $prime))))
  (func (export "primes") (param $n i32) (result i64) (local $i i32) (local $j i32) (local $sum i64)
    (local.set $i (i32.const 2))
    (block $done
      (loop $next
        (br_if $done (i32.ge_u (local.get $i) (local.get $n)))
        (if (i32.eqz (i32.load8_u (local.get $i)))
          (then
            (local.set $sum (call $mix (local.get $sum) (local.get $i)))
            (local.set $j (local.get $i))
            (loop $strike
              (i32.store8 (local.get $j) (i32.const 1))
              (br_if $strike
                (i32.lt_u (local.tee $j (i32.add (local.get $j) (local.get $i))) (local.get $n))))))
        (local.set $i (i32.add (local.get $i) (i32.const 1)))
        (br $next)))
    (local.get $sum)))

(assert_return (invoke "primes" (i32.const SIZE)) (i64.const CHECKSUM))
#clearConfig
