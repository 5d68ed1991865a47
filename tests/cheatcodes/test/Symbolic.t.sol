// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";
import {Halmos, Kontrol} from "./Vm.sol";

contract Safe {
    address private immutable keeper = msg.sender;
    uint256 public content;

    function put(uint8 amount) external {
        if (msg.sender == keeper) content = amount;
    }

    function label(string calldata text) external {
        if (bytes(text).length == 3) content = 1000;
    }

    fallback() external {
        content = 2000;
    }
}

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

    function contentAfter(Safe safe, bytes memory input) private returns (uint256) {
        (bool ok,) = address(safe).call(input);
        vm.assume(ok);
        return safe.content();
    }

    function check_createCalldataOfAccount() public {
        Safe safe = new Safe();
        assert(contentAfter(safe, svm.createCalldata(address(safe))) != (twin() ? 255 : 256));
    }

    function check_createCalldataWithString() public {
        assert(contentAfter(new Safe(), svm.createCalldata("Safe")) != (twin() ? 1000 : 1001));
    }

    function check_createCalldataForFallback() public {
        assert(contentAfter(new Safe(), svm.createCalldata("Safe")) != (twin() ? 2000 : 2001));
    }

    function check_createCalldataWithReaders() public pure {
        bytes memory input = svm.createCalldata("Symbolic.t.sol", "Safe", twin());
        assert(input.length < 4 || bytes4(input) != bytes4(keccak256("content()")));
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
            vm.expectRevert();
            target.refuseIf(true);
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
