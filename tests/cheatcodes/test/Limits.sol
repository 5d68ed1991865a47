// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Twins} from "./Twins.sol";
import {Halmos} from "./Vm.sol";

/// What has no verdict but `unknown` or `vacuous`, or rests on an assumption. `limits.txt` has the report.
contract Limits is Twins {
    function cheat(bytes memory input) private {
        (bool ok,) = address(vm).call(input);
        ok;
    }

    function check_ffi() public {
        string[] memory command = new string[](2);
        (command[0], command[1]) = ("touch", "written");
        cheat(abi.encodeWithSignature("ffi(string[])", command));
    }

    function check_writeFile() public {
        cheat(abi.encodeWithSignature("writeFile(string,string)", "written", ""));
    }

    function check_unheardOf() public {
        cheat(hex"01020304");
    }

    function check_noSuchContract() public pure {
        Halmos(address(uint160(uint256(keccak256("svm cheat code"))))).createCalldata("Nothing");
    }

    function check_skipped() public {
        cheat(abi.encodeWithSignature("skip(bool)", true));
    }

    function check_unknownCallee(uint8 x) public {
        (bool ok,) = address(uint160(address(vm)) - x).call(abi.encodeWithSignature("warp(uint256)", 5));
        assert(ok && block.timestamp == 1);
    }

    function check_unknownKey(uint256 key) public pure {
        assert(vm.addr(key) != address(0));
    }
}
