// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.0;

library Prices {
    function total(uint256 price, uint256 count) public pure returns (uint256) {
        return price * count;
    }
}

contract Shop {
    struct Order {
        address buyer;
        uint32 count;
        int16 change;
        bytes4 code;
        uint8[3] sizes;
    }

    event Ordered(address indexed buyer, uint256 total);

    error TooMany(uint256 count);

    uint256 immutable price;
    bool open;
    uint64 sales;
    string note;
    Order[] orders;
    mapping(address => mapping(string => uint256)) public owed;

    constructor(uint256 price_) {
        price = price_;
    }

    function order(uint32 count) external returns (uint256 total) {
        if (count > 9) {
            revert TooMany(count);
        }
        total = Prices.total(price, count);
        book(count, total);
        emit Ordered(msg.sender, total);
    }

    function book(uint32 count, uint256 total) private {
        (open, sales, note) = (true, sales + 1, "sold");
        orders.push(Order(msg.sender, count, -2, 0xc0ffee00, [0, 5, 0]));
        owed[msg.sender]["tea"] += total;
    }
}
