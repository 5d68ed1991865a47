// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

interface Stranger {
    function look() external view;
    function act() external;
}

contract Blank {}

contract Edges {
    uint256 public owed;
    mapping(uint256 => uint256)[] tables;
    mapping(address => uint256) held;
    string public name;

    function spend(address to, uint256 amount) external {
        require(address(this).balance - amount >= owed);
        leak(to, amount);
    }

    function leak(address to, uint256 amount) public {
        (bool done,) = to.call{value: amount}("");
        require(done);
    }

    function forwarded() external {
        if (msg.data.length >= 24) owed += 1;
    }

    function visit(Stranger stranger) external {
        stranger.act();
    }

    function show(Stranger stranger) external {
        owed += 1;
        stranger.look();
        owed -= 1;
    }

    function minted(uint256 paid, uint256 pooled, uint256 other, uint256 last) external view returns (uint256) {
        return ((paid + pooled) * other - last) * owed / last;
    }

    function enter(uint256 index, uint256 key) external {
        tables[index][key] = 1;
    }
}
