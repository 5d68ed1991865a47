// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Placed {
    function check() external view { assert(address(this) == 0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496); }
}

contract Made {
    bool isFromFactory = msg.sender != tx.origin;

    function check() external view { assert(!isFromFactory); }
}

contract Priced {
    function check() external view { assert(tx.gasprice == 0); }
}

contract Stillborn {
    constructor() { assert(false); }

    function check() external pure { assert(false); }
}

contract Legacy {
    function testFail_never(uint256) public pure {}
}
