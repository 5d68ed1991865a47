// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";
import {Halmos, Kontrol} from "./Vm.sol";

/// Forge has none of these cheatcodes, and does not run `check_*` functions.
abstract contract Symbolic is Twins {
    Halmos private constant svm = Halmos(address(uint160(uint256(keccak256("svm cheat code")))));
    Kontrol private constant kevm = Kontrol(address(vm));

    function check_createUint() public pure {
        assert(svm.createUint(12, "x") <= (twin() ? 4094 : 4095));
    }

    function check_createInt() public pure {
        assert(svm.createInt(12, "x") >= (twin() ? -2047 : -2048));
    }

    function check_createWords() public pure {
        bool rare = svm.createUint256("x") == 7 && svm.createInt256("y") == -7 && svm.createBytes32("z") == "z"
            && svm.createBytes4("s") == "four" && svm.createAddress("a") == ALICE && svm.createBool("b");
        assert(!rare || !twin());
    }

    function check_createBytes() public pure {
        bytes memory data = svm.createBytes(33, "data");
        assert(data.length == 33 && bytes(svm.createString(2, "text")).length == 2 && (data[32] != 0x07 || !twin()));
    }

    function check_enableSymbolicStorage() public {
        svm.enableSymbolicStorage(address(target));
        assert(target.creator() == address(this) && (target.value() != 7 || !twin()));
    }

    function check_freshUInt() public view {
        assert(kevm.freshUInt(2) <= (twin() ? 65534 : 65535));
    }

    function check_freshValues() public view {
        bool rare = kevm.freshBool() && kevm.freshAddress("a") == ALICE && kevm.freshBytes(3)[2] == 0x07;
        assert(!rare || !twin());
    }

    function check_symbolicStorage() public {
        if (twin()) kevm.symbolicStorage(address(target));
        assert(target.creator() == address(this));
    }

    function check_revertIsNoViolation(uint256 x) public {
        if (x == 0) vm.expectRevert(bytes(twin() ? "yes" : "no"));
        target.refuseIf(x < 2);
    }

    function check_assertionIsNoPlainRevert(uint256 x) public pure {
        vm.assertEq(x, skewed(x));
    }

    function check_flagOutlivesRevert(bool fails) public {
        if (fails) {
            vm.store(address(vm), "failed", bytes32(skewed(0)));
            revert();
        }
    }

    function check_invalidIsNoPlainRevert(bool fails) public {
        vm.etch(ALICE, twin() ? bytes(hex"fe") : bytes(hex"5f5ffd"));
        if (fails) target.relay(ALICE, "");
    }

    function check_lowLevelCallCannotOverlookExpectation() public {
        vm.expectRevert();
        (bool ok,) = address(target).call(abi.encodeCall(Target.refuseIf, (!twin())));
        require(ok);
    }
}

contract SymbolicTrue is Symbolic {}

contract SymbolicFalse is Symbolic {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
