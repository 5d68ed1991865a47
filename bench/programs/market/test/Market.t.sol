// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

import {Market} from "../src/Market.sol";

contract MarketTest {
    Market market;

    function setUp() public {
        market = new Market();
    }

    function check_oneOffer(address seller, uint64 price, uint32 amount) public {
        market.offer(seller, price, amount);
        market.takeCheapest();
        assert(market.onSale() == 0 && market.earned(seller) == uint256(price) * amount);
    }

    function check_fourOffers(uint64[4] memory prices) public {
        for (uint256 index; index < prices.length; index++) {
            market.offer(address(uint160(index)), prices[index], 1);
        }
        uint64 previous;
        for (uint256 index; index < prices.length; index++) {
            uint64 price = market.takeCheapest().price;
            assert(previous <= price);
            previous = price;
        }
    }
}
