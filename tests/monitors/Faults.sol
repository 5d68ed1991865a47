// SPDX-License-Identifier: BSD-3-Clause
pragma solidity >=0.8.13;

// A function `wrapsX` goes on with a result that has wrapped, and `checksX` is its twin, which reverts. A comment
// names the function whose event should be placed at its line.
contract Faults {
    uint256 constant MOST = type(uint256).max;
    uint256 total;
    uint8 small;
    uint64 packed;
    mapping(address => uint256) balances;
    event Sum(uint256 sum);

    function add(uint256 a, uint256 b) external {
        unchecked { total = a + b; } // wrapsSum
    }
    function addChecked(uint256 a, uint256 b) external {
        total = a + b;
    }
    function wrapsSum() external { this.add(MOST, 1); }
    function checksSum() external { this.addChecked(MOST, 1); }
    function silentSum() external { this.add(MOST - 1, 1); this.addChecked(MOST, 0); }

    function increment(uint256 a) external pure returns (uint256) {
        unchecked { return a + 1; } // wrapsIncrement
    }
    function wrapsIncrement() external view { this.increment(MOST); }

    function spend(uint256 amount) external {
        unchecked { balances[msg.sender] -= amount; } // wrapsDifference
    }
    function spendChecked(uint256 amount) external {
        balances[msg.sender] -= amount;
    }
    function wrapsDifference() external { this.spend(3); }
    function checksDifference() external { this.spendChecked(3); }

    function wrapsDecrement() external {
        unchecked { total--; } // wrapsDecrement
    }
    function checksDecrement() external {
        total--;
    }

    function price(uint256 count, uint256 each) external view {
        unchecked { require(count * each <= total); } // wrapsProduct
    }
    function priceChecked(uint256 count, uint256 each) external view {
        require(count * each <= total);
    }
    function wrapsProduct() external view { this.price(2, 2 ** 255); }
    function checksProduct() external view { this.priceChecked(2, 2 ** 255); }

    function raise(uint256 base, uint256 exponent) external {
        unchecked { emit Sum(base ** exponent); } // wrapsPower
    }
    function wrapsPower() external { this.raise(10, 78); }
    function silentPower() external { this.raise(10, 77); this.raise(1, MOST); }

    function middle(uint256 a, uint256 b) external pure returns (uint256) {
        unchecked { return (a + b) / 2; } // wrapsMiddle
    }
    function wrapsMiddle() external view { this.middle(MOST, MOST); }

    function addSmall(uint8 a, uint8 b) external {
        unchecked { small = a + b; } // wrapsSmall
    }
    function addSmallChecked(uint8 a, uint8 b) external {
        small = a + b;
    }
    function wrapsSmall() external { this.addSmall(200, 56); }
    function checksSmall() external { this.addSmallChecked(200, 56); }
    function silentSmall() external { this.addSmall(200, 55); }

    function addPacked(uint64 a) external {
        unchecked { packed += a; } // wrapsPacked
    }
    function wrapsPacked() external { this.addPacked(type(uint64).max); this.addPacked(1); }
    function silentPacked() external { this.addPacked(type(uint64).max); this.addPacked(0); }

    function insist(uint256 a) external {
        assert(a != 1); // assertsFirst
        total = a;
        assert(a != 2); // assertsSecond
    }
    function assertsFirst() external { this.insist(1); }
    function assertsSecond() external { try this.insist(2) {} catch {} }
}
