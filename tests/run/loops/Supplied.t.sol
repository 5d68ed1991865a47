// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

contract Lamp {
    bool public lit;
    mapping(uint256 => uint256) public presses;

    function press(uint256 button) external {
        lit = !lit;
        presses[button]++;
    }

    function half(uint256 x) external pure returns (uint256) {
        return x / 2;
    }

    function third(uint256 x) external pure returns (uint256) {
        return x / 3;
    }

    function pred(uint256 x) external pure returns (uint256) {
        return x - 1;
    }
}

contract Supplied {
    Lamp lamp = new Lamp();

    function check_litAfterOddPresses(uint32 n) public {
        for (uint256 i; i < n; i++) lamp.press(7);
        assert(lamp.lit() == (n % 2 == 1));
    }

    function check_wrongInvariant(uint64 start) public pure {
        uint256 leader = start;
        for (uint256 chaser = 1; chaser <= 2 * uint256(start); chaser++) {
            if (chaser > start) leader++;
        }
        assert(leader == 2 * uint256(start));
    }

    function check_invariantOfEarlyRounds(uint16 n) public pure {
        uint256 sum;
        for (uint256 i; i < n; i++) sum += i == 20 ? 0 : 3;
        assert(sum == 3 * uint256(n));
    }

    function check_bySummary(uint256 x) public view {
        assert(lamp.half(x) <= x);
    }

    function check_beyondSummary(uint256 x) public view {
        assert(2 * lamp.half(x) <= x);
    }

    function check_falseSummary(uint256 x) public view {
        assert(lamp.third(x) <= x / 4);
    }

    function check_outsideSummary(uint256 x) public view {
        (bool success,) = address(lamp).staticcall(abi.encodeCall(Lamp.pred, (x)));
        assert(success);
    }
}
