// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

contract Maths {
    function ones(uint8 x) external pure returns (uint256 count) {
        for (uint256 bit; bit < 8; bit++) {
            if (x & (1 << bit) != 0) count++;
        }
    }
}

contract Rounds {
    Maths maths = new Maths();

    function check_sum(uint64 n) public pure {
        uint256 sum;
        for (uint256 i = 1; i <= n; i++) sum += i;
        assert(2 * sum == uint256(n) * (uint256(n) + 1));
    }

    function check_catchesUp(uint64 start) public pure {
        uint256 leader = start;
        for (uint256 chaser = 1; chaser <= 2 * uint256(start); chaser++) {
            if (chaser > start) leader++;
        }
        assert(leader == 2 * uint256(start));
    }

    function check_ones(uint8 x, uint8 y, uint8 z) public view {
        assert(maths.ones(x) + maths.ones(y) + maths.ones(z) <= 24);
    }

    function check_counter(uint16 n) public pure {
        uint8 counter;
        for (uint256 i; i < n; i++) {
            unchecked {
                counter++;
            }
        }
        assert(counter == n);
    }
}
