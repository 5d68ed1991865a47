// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

interface Oracle {
    function price() external view returns (uint256);
    function poke() external;
}

contract Feed {
    uint256 public price;

    function poke() external {
        price = 7;
    }
}

contract Shop {
    struct Item {
        uint256 stock;
        uint64 small;
        int64 change;
    }

    Oracle public oracle;
    uint256 public count;
    mapping(uint256 => Item) items;
    uint256 public immutable limit;

    constructor(uint256 most) {
        limit = most;
    }

    function add(uint256 amount) external {
        count += amount;
        require(count <= limit);
    }

    function fill(uint256 key, uint256 stock, int64 change) external {
        items[key].stock = stock;
        items[key].change = change;
    }

    function quote() external view returns (uint256) {
        return oracle.price();
    }

    function nudge() external {
        oracle.poke();
    }

    function stamp() external view returns (uint256) {
        return block.timestamp;
    }

    function pay() external payable {}
}

contract Raw {
    mapping(uint256 => uint256) table;

    function put(uint256 slot) external {
        assembly {
            sstore(slot, 1)
        }
    }
}
