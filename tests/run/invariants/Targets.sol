// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.26;

import {Selection, only, vm} from "./Harness.sol";

address constant ADMIN = address(0xAD);

contract Switch {
    bool public isOn;
    uint256 public pokes;

    function turnOn() external {
        require(msg.sender == ADMIN);
        isOn = true;
    }

    function poke() external { pokes++; }
}

abstract contract TwoSwitches {
    Switch first;
    Switch second;
    function setUp() external { (first, second) = (new Switch(), new Switch()); }
    function invariant_first() external view { assert(!first.isOn()); }
    function invariant_second() external view { assert(!second.isOn()); }
}

contract Everything is TwoSwitches {}

contract TargetContract is TwoSwitches {
    function targetContracts() external view returns (address[] memory) { return only(address(first)); }
}

contract ExcludeContract is TwoSwitches {
    function excludeContracts() external view returns (address[] memory) { return only(address(first)); }
}

contract TargetSelector is TwoSwitches {
    function targetSelectors() external view returns (Selection[] memory) { return only(address(first), Switch.poke.selector); }
}

contract ExcludeSelector is TwoSwitches {
    function excludeSelectors() external view returns (Selection[] memory) { return only(address(first), Switch.turnOn.selector); }
}

contract ExcludeSender is TwoSwitches {
    function excludeSenders() external pure returns (address[] memory) { return only(ADMIN); }
}

contract TargetSender is TwoSwitches {
    function targetSenders() external pure returns (address[] memory) { return only(ADMIN); }
}

contract Jar {
    uint256 public total;
    function put() external payable { total += msg.value; }
}

/// It acts for whoever calls it, and keeps a ghost variable.
contract Handler {
    Jar public jar = new Jar();
    uint256 public ghost;

    function put(uint96 amount) external {
        vm.deal(msg.sender, amount);
        vm.prank(msg.sender);
        jar.put{value: amount}();
        ghost += amount;
    }
}

contract Handled {
    Handler handler;
    function setUp() external { handler = new Handler(); }
    function targetContracts() external view returns (address[] memory) { return only(address(handler)); }
    function invariant_true_ghost() external view { assert(handler.jar().total() == handler.ghost()); }
    function invariant_false_ghost() external view { assert(handler.ghost() < 2 ** 96); }
}
