// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

contract Box {
    uint256[] public items;
    uint256 public total;
    uint64 public ticks;
    mapping(address => uint256) public balanceOf;

    event Paid(address to, uint256 amount);

    function set(uint256[] calldata xs) external {
        items = xs;
    }

    function size() external view returns (uint256) {
        return items.length;
    }

    function tick() external {
        ticks++;
    }

    function pay(address[] calldata to, uint256 amount, uint256 skipped) external {
        for (uint256 i; i < to.length; i++) {
            balanceOf[to[i]] += amount;
            if (i != skipped) total += amount;
            emit Paid(to[i], amount);
        }
    }
}

// Each test is there twice: as it should be, and as a twin that goes wrong in one late round.
abstract contract Loops {
    Box box = new Box();

    /// The round that goes wrong.
    function late() internal pure virtual returns (uint256);

    function check_squares(uint32 n) public pure {
        uint256 sum;
        for (uint256 i; i < n; i++) sum += i == late() ? 0 : 2 * i + 1;
        assert(sum == uint256(n) * n);
    }

    function check_nested(uint32 n, uint32 m) public pure {
        uint256 count;
        for (uint256 i; i < n; i++) {
            for (uint256 j; j < m; j++) if (j != late()) count++;
        }
        assert(count == uint256(n) * m);
    }

    function check_countDown(uint64 n) public pure {
        uint256 count;
        for (uint256 left = n; left > 0; left--) if (left != late()) count++;
        assert(count == n);
    }

    function check_largest(uint256[] calldata xs, uint256 at) public pure {
        uint256 best;
        for (uint256 i; i < xs.length; i++) if (i != late() && xs[i] > best) best = xs[i];
        assert(xs[at] <= best);
    }

    function check_decoded(uint256[] memory xs, uint256 at) public pure {
        assert(xs[at] == abi.decode(msg.data[100 + 32 * at:], (uint256)) && at != late());
    }

    function check_filled(uint32 n, uint256 at) public pure {
        uint256[] memory xs = new uint256[](n);
        for (uint256 i; i < n; i++) xs[i] = i == late() ? 0 : 2 * i;
        assert(xs[at] == 2 * at);
    }

    function check_checkedInTurn(uint32 n, uint256 x) public pure {
        uint256[] memory xs = new uint256[](n);
        for (uint256 i; i < n; i++) xs[i] = i == late() ? 0 : x;
        for (uint256 i; i < n; i++) assert(xs[i] == x);
    }

    function check_stored(uint256[] calldata xs) public {
        box.set(xs);
        assert(box.size() == xs.length && xs.length != late());
    }

    function check_ticked(uint32 n) public {
        for (uint256 i; i < n; i++) if (i != late()) box.tick();
        assert(box.ticks() == n);
    }

    function check_paid(address[] calldata to, uint128 amount) public {
        box.pay(to, amount, late() / 5);
        assert(box.total() == to.length * amount);
    }
}

contract Right is Loops {
    function late() internal pure override returns (uint256) {
        return type(uint256).max;
    }
}

contract Wrong is Loops {
    function late() internal pure override returns (uint256) {
        return 20;
    }
}
