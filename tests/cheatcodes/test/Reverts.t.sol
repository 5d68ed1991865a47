// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";

contract Stillborn {
    constructor(bool fails) {
        require(!fails, "no");
    }
}

abstract contract Reverts is Twins {
    function refused(uint256 code) private pure returns (bytes memory) {
        return abi.encodeWithSelector(Target.Refused.selector, code);
    }

    function test_any(uint8) public {
        vm.expectRevert();
        target.refuseIf(!twin());
    }

    function test_data(uint256 code) public {
        vm.expectRevert(refused(skewed(code)));
        assert(target.refuse(code) == 0);
    }

    function test_message(uint8) public {
        vm.expectRevert(twin() ? bytes("yes") : bytes("no"));
        target.refuseIf(true);
        vm.expectRevert(abi.encodeWithSignature("Error(string)", "no"));
        target.refuseIf(true);
    }

    function test_selectorIsWholeData(uint256 code) public {
        if (twin()) vm.expectRevert(Target.Refused.selector);
        else vm.expectPartialRevert(Target.Refused.selector);
        target.refuse(code);
    }

    function test_partial(uint256 code) public {
        vm.expectPartialRevert(twin() ? bytes4(0) : Target.Refused.selector, address(target));
        target.refuse(code);
    }

    function test_reverterIsInnermost(uint256 code) public {
        Target inner = new Target();
        vm.expectRevert(refused(code), address(twin() ? target : inner));
        target.relay(address(inner), abi.encodeCall(Target.refuse, (code)));
    }

    function test_count(uint256 code) public {
        vm.expectRevert(refused(code), uint64(twin() ? 3 : 2));
        target.refuse(code);
        target.refuse(code);
        target.refuseIf(false);
    }

    function test_countOfZero(uint8) public {
        vm.expectRevert(uint64(0));
        target.refuseIf(twin());
    }

    function test_creation(uint8) public {
        vm.expectRevert(bytes("no"));
        assert(address(new Stillborn(!twin())) == address(1));
    }

    function test_needsACall(uint8) public {
        vm.expectRevert();
        if (!twin()) target.refuseIf(true);
    }

    function test_ownRevertDoesNotCount(uint8) public {
        vm.expectRevert();
        require(!twin());
        target.refuseIf(true);
    }

    function test_survivesCheatcodes(address a) public {
        vm.expectRevert();
        vm.prank(a);
        target.refuseIf(!twin());
    }

    function test_undoesState(uint256 x) public {
        vm.expectRevert();
        this.setAndRevert(x);
        claim(target.value() == 0);
    }

    function setAndRevert(uint256 x) external {
        target.set(x);
        revert();
    }

    function test_assumeNoRevert(bool fails) public {
        vm.assumeNoRevert();
        target.refuseIf(fails);
        target.refuseIf(twin());
    }

    function test_assume(uint8 x) public pure {
        vm.assume(x > 100);
        claim(x >= 101);
    }
}

contract RevertsTrue is Reverts {}

contract RevertsFalse is Reverts {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
