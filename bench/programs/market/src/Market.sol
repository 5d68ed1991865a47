// SPDX-License-Identifier: BSD-3-Clause
pragma solidity ^0.8.20;

/// Keeps offers in a binary heap in storage, with the cheapest on top.
contract Market {
    struct Offer {
        uint64 price;
        uint32 amount;
        address seller;
    }

    Offer[] public offers;
    mapping(address => uint256) public earned;
    uint256 public onSale;

    event Sold(address indexed seller, uint256 amount, string receipt);

    function offer(address seller, uint64 price, uint32 amount) public {
        require(amount > 0, "nothing offered");
        onSale += amount;
        Offer memory added = Offer(price, amount, seller);
        uint256 place = offers.length;
        offers.push();
        for (; place > 0 && offers[(place - 1) / 2].price > price; place = (place - 1) / 2) {
            offers[place] = offers[(place - 1) / 2];
        }
        offers[place] = added;
    }

    function takeCheapest() public returns (Offer memory best) {
        best = offers[0];
        Offer memory last = offers[offers.length - 1];
        offers.pop();
        onSale -= best.amount;
        earned[best.seller] += uint256(best.price) * best.amount;
        uint256 place;
        for (uint256 child = 1; child < offers.length; child = 2 * place + 1) {
            if (child + 1 < offers.length && offers[child + 1].price < offers[child].price) child++;
            if (offers[child].price >= last.price) break;
            offers[place] = offers[child];
            place = child;
        }
        if (offers.length > 0) offers[place] = last;
    }

    /// Makes `rounds` pseudo-random offers, and takes the cheapest after every second one.
    function trade(uint256 rounds) external returns (uint256 turnover) {
        uint256 seed = onSale + 1;
        for (uint256 round; round < rounds; round++) {
            seed = seed * 48271 % 2147483647;
            offer(address(uint160(seed % 64)), uint64(seed % 9973), uint32(seed % 50 + 1));
            if (round % 2 == 0) continue;
            Offer memory best = takeCheapest();
            turnover += best.price;
            emit Sold(best.seller, best.amount, string.concat("sold at ", decimal(best.price)));
        }
    }

    function decimal(uint256 number) internal pure returns (string memory) {
        string memory digit = string(abi.encodePacked(uint8(48 + number % 10)));
        return number < 10 ? digit : string.concat(decimal(number / 10), digit);
    }
}
