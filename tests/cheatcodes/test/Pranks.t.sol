// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";

contract Prankster is Twins {
    function ask(Target other, address who) external returns (address sender) {
        vm.prank(who);
        (sender,) = other.callers();
    }
}

abstract contract Pranks is Twins {
    function sender() private returns (address who) {
        (who,) = target.callers();
    }

    function test_prankLastsOneCall(address a) public {
        vm.prank(a);
        (address first, address origin) = target.callers();
        claim(first == a && origin == tx.origin && sender() == address(this));
    }

    function test_prankWithOrigin(address a, address b) public {
        address before = tx.origin;
        vm.prank(a, b);
        (address first, address origin) = target.callers();
        (, address later) = target.callers();
        claim(first == a && origin == b && later == before);
    }

    function test_startPrankLastsUntilStopped(address a, address b) public {
        vm.startPrank(a);
        bool lasted = sender() == a && sender() == a;
        vm.startPrank(b, a);
        (address second, address origin) = target.callers();
        vm.stopPrank();
        claim(lasted && second == b && origin == a && sender() == address(this));
    }

    function test_innerCallsKeepTheirSender(address a, address b) public {
        Target inner = new Target();
        vm.prank(a, b);
        (address seen, address origin) =
            abi.decode(target.relay(address(inner), abi.encodeCall(Target.callers, ())), (address, address));
        claim(seen == address(target) && origin == b);
    }

    function test_cheatcodesAndConsoleSpendNoPrank(address a) public {
        vm.prank(a);
        vm.warp(5);
        (bool ok,) = address(0x636F6e736F6c652e6c6f67).staticcall(abi.encodeWithSignature("log(uint256)", 1));
        claim(ok && sender() == a);
    }

    function test_staticCallSpendsPrank(address a) public {
        vm.prank(a);
        (, address seen) = target.self();
        claim(seen == a && sender() == address(this));
    }

    function test_revertSpendsPrank(address a) public {
        vm.prank(a);
        try target.refuse(1) {} catch {}
        claim(sender() == address(this));
    }

    function test_anyoneCanPay(address who, uint64 amount) public {
        vm.deal(who, amount);
        vm.prank(who);
        target.set{value: amount}(amount);
        claim(target.value() == amount && address(target).balance >= amount);
    }

    function test_prankedAccountPays(uint32 who, uint64 amount) public {
        uint256 before = address(this).balance;
        vm.deal(spare(who), amount);
        vm.prank(spare(who));
        target.set{value: amount}(1);
        claim(spare(who).balance == 0 && address(target).balance == amount && address(this).balance == before);
    }

    function test_poorAccountCannotPay(uint32 who) public {
        vm.prank(spare(who));
        (bool ok,) = address(target).call{value: 1}(abi.encodeCall(Target.set, (1)));
        claim(!ok);
    }

    function test_prankedCreation(uint8) public {
        vm.prank(ALICE);
        Target made = new Target();
        claim(made.creator() == ALICE && address(made) == vm.computeCreateAddress(ALICE, 0) && vm.getNonce(ALICE) == 1);
    }

    function check_unknownCreator(address who) public {
        vm.prank(who);
        claim(new Target().creator() == who);
    }

    function test_prankedCreate2(uint8) public {
        vm.prank(ALICE);
        Target made = new Target{salt: "salt"}();
        claim(address(made) == vm.computeCreate2Address("salt", keccak256(type(Target).creationCode), ALICE));
    }

    function test_delegatingPrank(uint8) public {
        Target other = new Target();
        vm.prank(address(other), true);
        (, bytes memory out) = address(target).delegatecall(abi.encodeCall(Target.self, ()));
        (address runAs, address seen) = abi.decode(out, (address, address));
        claim(runAs == address(other) && seen == address(other));
    }

    function test_lastingDelegatingPrankWritesOtherStorage(uint256 x, address origin) public {
        Target other = new Target();
        vm.startPrank(address(other), origin, true);
        (bool ok,) = address(target).delegatecall(abi.encodeCall(Target.set, (x)));
        vm.stopPrank();
        claim(ok && other.value() == x);
    }

    function test_delegateCallEscapesPlainPrank(address a) public {
        vm.prank(a);
        (, bytes memory out) = address(target).delegatecall(abi.encodeCall(Target.self, ()));
        (address runAs, address seen) = abi.decode(out, (address, address));
        claim(runAs == address(this) && seen == msg.sender && sender() == address(this));
    }

    function test_misuseIsRefused(address a) public {
        (bool delegated,) = address(vm).call(abi.encodeWithSignature("prank(address,bool)", ALICE, true));
        vm.prank(a);
        (bool twice,) = address(vm).call(abi.encodeWithSignature("prank(address)", a));
        claim(!delegated && !twice && sender() == a);
    }

    function test_prankWithinPrank(address a, address b) public {
        Prankster prankster = new Prankster();
        vm.prank(a);
        claim(prankster.ask(target, b) == b);
    }

    function test_prankWithinStartPrank(address a, address b) public {
        Prankster prankster = new Prankster();
        vm.startPrank(a);
        (bool ok,) = address(prankster).call(abi.encodeCall(Prankster.ask, (target, b)));
        claim(!ok);
    }

    function test_readCallers(address a, address b) public {
        (uint8 none,,) = vm.readCallers();
        vm.startPrank(a, b);
        (uint8 mode, address who, address origin) = vm.readCallers();
        claim(none == 0 && mode == 4 && who == a && origin == b);
    }
}

contract PranksTrue is Pranks {}

contract PranksFalse is Pranks {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
