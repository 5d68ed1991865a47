;; Counts the primes below a limit with the sieve of Eratosthenes, in a memory that grows to fit.
(module
  (memory 1)

  (func $primes (export "primes") (param $limit i32) (result i32)
    (local $n i32) (local $multiple i32) (local $count i32)
    (drop (memory.grow (i32.shr_u (local.get $limit) (i32.const 16))))
    (memory.fill (i32.const 0) (i32.const 1) (local.get $limit))
    (local.set $n (i32.const 2))
    (loop $candidates
      (if (i32.ge_u (local.get $n) (local.get $limit)) (then (return (local.get $count))))
      (if (i32.load8_u (local.get $n))
        (then
          (local.set $count (i32.add (local.get $count) (i32.const 1)))
          (local.set $multiple (local.get $n))
          (loop $cross
            (i32.store8 (local.get $multiple) (i32.const 0))
            (br_if $cross
              (i32.lt_u (local.tee $multiple (i32.add (local.get $multiple) (local.get $n))) (local.get $limit))))))
      (local.set $n (i32.add (local.get $n) (i32.const 1)))
      (br $candidates))
    unreachable)

  (func (export "main") (result i32) (call $primes (i32.const 10_000))))
