// SPDX-License-Identifier: MIT
pragma solidity >=0.5.0;

/// The annotations that `kite evm verify --spec FILE.sol` understands. Kite takes their calls out of the code.
/// In any other build they do nothing, but their arguments are still evaluated, and may revert.
library VeriSol {
    /// At the start of its function. A caller from outside is trusted to meet it, and the contract's own calls must.
    function Requires(bool) internal pure {}

    /// Whenever its function returns.
    function Ensures(bool) internal pure {}

    /// Before each test of the condition of its loop.
    function Invariant(bool) internal pure {}

    /// After the constructor, and after each transaction. Put it in a private function that nothing calls.
    function ContractInvariant(bool) internal pure {}

    /// Its function changes no entry of the mapping but these.
    function Modifies(mapping(address => uint256) storage, address[1] memory) internal pure {}
    function Modifies(mapping(address => uint256) storage, address[2] memory) internal pure {}
    function Modifies(mapping(address => uint256) storage, address[3] memory) internal pure {}
    function Modifies(mapping(address => uint256) storage, address[4] memory) internal pure {}

    /// The value at the start of the function.
    function Old(uint256 value) internal pure returns (uint256) { return value; }
    function Old(int256 value) internal pure returns (int256) { return value; }
    function Old(address value) internal pure returns (address) { return value; }
    function Old(bool value) internal pure returns (bool) { return value; }
    function Old(bytes32 value) internal pure returns (bytes32) { return value; }

    /// The sum of all entries. Add an overload for a mapping of other types.
    function SumMapping(mapping(address => uint256) storage) internal pure returns (uint256) {}
    function SumMapping(mapping(address => int256) storage) internal pure returns (int256) {}
    function SumMapping(mapping(uint256 => uint256) storage) internal pure returns (uint256) {}
}
