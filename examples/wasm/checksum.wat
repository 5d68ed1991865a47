;; The 64-bit FNV-1a hash of a string, laid out as a disassembler prints it: numbers for names, and types by reference.
(module
  (type (;0;) (func (param i64)))
  (type (;1;) (func (param i32 i32) (result i64)))
  (type (;2;) (func))
  (import "spectest" "print_i64" (func (;0;) (type 0)))
  (func (;1;) (type 1) (param i32 i32) (result i64)
    (local i64)
    i64.const -3750763034362895579
    local.set 2
    block  ;; label = @1
      local.get 1
      i32.eqz
      br_if 0 (;@1;)
      loop  ;; label = @2
        local.get 2
        local.get 0
        i64.load8_u offset=1024
        i64.xor
        i64.const 0x100000001b3
        i64.mul
        local.set 2
        local.get 0
        i32.const 1
        i32.add
        local.tee 0
        local.get 1
        i32.ne
        br_if 0 (;@2;)
      end
    end
    local.get 2)
  (func (;2;) (type 2)
    i32.const 0
    global.get 0
    call 1
    call 0)
  (memory (;0;) 1 1)
  (global (;0;) i32 (i32.const 12))
  (export "memory" (memory 0))
  (start 2)
  (data (;0;) (i32.const 1024) "caf\u{e9} \e2\98\95" "é\n"))
