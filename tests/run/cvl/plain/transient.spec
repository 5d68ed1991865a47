ghost bool mirror;
persistent ghost mathint stores;
hook Tstore busy bool value { mirror = value; }
hook ALL_TSTORE(uint256 slot, uint256 value) { stores = stores + 1; }

rule kept(env e) { enter(e); enter@withrevert(e); assert lastReverted && currentContract.busy && mirror; }
rule notKept { assert !currentContract.busy; }

rule counted(env e) { require stores == 0; visit(e); assert stores == 2 && !mirror; }
rule notCounted(env e) { require stores == 0; visit(e); assert stores == 1; }

rule restored(env e) { storage start = lastStorage; enter(e); modeOf(e) at start; assert !currentContract.busy; }
rule notRestored(env e) { storage start = lastStorage; enter(e); modeOf(e) at start; assert currentContract.busy; }

rule readsImmutable(env e) { assert currentContract.mode == modeOf(e); }
rule notReadsImmutable { assert currentContract.mode == Lock.Mode.On; }

invariant isOn currentContract.mode == Lock.Mode.On filtered { f -> false }
invariant notWhileBusy currentContract.busy <=> currentContract.entries == 1 filtered { f -> f.selector == sig:enter().selector }
