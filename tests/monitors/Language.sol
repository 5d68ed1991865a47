// SPDX-License-Identifier: BSD-3-Clause
pragma solidity >=0.8.13;

// Ordinary code, with nothing unchecked. Values go through external calls, so that no optimiser folds them.
contract Language {
    struct Packed { uint8 small; int24 tick; bytes4 tag; address owner; bool flag; }
    struct Nested { string name; uint256[] amounts; Packed packed; }
    enum Stage { Open, Closed, Paid }
    event Noted(address indexed who, string text, int256 change, uint256[] amounts);
    error Refused(uint256 have, uint256 need);

    string text;
    bytes blob;
    uint256[] words;
    uint16[] shorts;
    int64[5] signs;
    Nested[] records;
    mapping(address => mapping(uint256 => Packed)) table;
    mapping(string => bytes) named;
    Stage stage;
    int256 level;

    function setText(string calldata value) external returns (string memory) {
        text = value;
        blob = bytes(text);
        named[value] = abi.encodePacked(blob, uint8(7), value);
        return string.concat(text, "/", string(named[value]));
    }

    function silentStrings() external {
        string[6] memory samples = ["", "a", "thirty-one bytes of plain text.", "thirty-two bytes of plain text..",
            "a text that is long enough to need three whole words of storage and more", ""];
        for (uint256 i = 0; i < samples.length; i++) {
            require(bytes(this.setText(samples[i])).length == 2 + 3 * bytes(samples[i]).length);
        }
        for (uint256 i = 0; i < 34; i++) blob.push(bytes1(uint8(250 - i)));
        while (blob.length > 0) blob.pop();
        delete text;
    }

    function keep(Nested[] calldata given, uint16[] memory small) external returns (Nested[] memory) {
        for (uint256 i = given.length; i > 0; i--) {
            Nested storage record = records.push();
            record.name = given[i - 1].name;
            record.amounts = given[i - 1].amounts;
            record.packed = given[i - 1].packed;
            table[msg.sender][i] = record.packed;
            emit Noted(msg.sender, given[i - 1].name, -int256(i), given[i - 1].amounts);
        }
        shorts = small;
        return records;
    }

    function silentCollections() external {
        Nested[] memory given = new Nested[](3);
        for (uint256 i = 0; i < 3; i++) {
            given[i] = Nested("name", new uint256[](i), Packed(255, -887272, 0xfffefdfc, address(type(uint160).max), true));
        }
        require(this.keep(given, new uint16[](37))[2].packed.tick == -887272);
        require(this.keep(new Nested[](0), new uint16[](3)).length == 3);
        require(table[address(this)][1].tag == 0xfffefdfc);
        for (uint256 i = 0; i < 5; ++i) {
            words.push(type(uint256).max - i);
            signs[i] = int64(int256(i)) - 3;
        }
        words[0] = words[words.length - 1];
        words.pop();
        shorts.pop();
        records.pop();
        delete records;
        delete words;
        delete signs;
    }

    function signedSums(int256 a, int256 b, int8 c) external returns (int256) {
        level = a + b;
        level = a - b;
        level = a * b;
        level = -a;
        level = a / b + a % b + (a >> 1);
        level = a ** 3 + c * 2 - 1;
        level = a + 1;
        level = a - 1;
        level = a * -3 + 100;
        a++;
        b--;
        c += 1;
        c--;
        signs[0] = c;
        level = a;
        for (int256 i = -2; i < 2; i++) level += i;
        return b;
    }

    function silentSigned() external {
        int8[5] memory samples = [int8(-7), -1, 0, 1, 5];
        for (uint256 i = 0; i < 5; i++) {
            for (uint256 j = 0; j < 5; j++) if (samples[j] != 0) this.signedSums(samples[i], samples[j], samples[i]);
        }
    }

    function compare(uint256 a, uint256 b, uint128 c, address who) external returns (uint256 count) {
        if (a != b) count++;
        if (a == 5) count += 2;
        if (a != type(uint256).max) count += a / 2;
        if (b != 0 && a >= b) count = a - b;
        if (a > 32) count = a - 32;
        if (a >= 1e18) count = a - 1e18;
        if (who != msg.sender) stage = Stage.Paid;
        if (stage != Stage.Closed) words.push(~a);
        words.push(type(uint256).max - b);
        words.push(uint8(a) + uint256(uint32(b)) + 10 ** (c % 19) + 2 ** (c % 256) / 4);
        words.push(a << 200 | b >> 3);
        shorts.push(uint16(c + 1) / 2 + 1);
    }

    function silentComparisons() external {
        uint256[5] memory samples = [0, 1, 5, 2 ** 255, type(uint256).max];
        for (uint256 i = 0; i < 5; i++) {
            for (uint256 j = 0; j < 5; j++) this.compare(samples[i], samples[j], uint128(samples[j] >> 129), address(uint160(i)));
        }
    }

    function refuse(uint256 how, bytes calldata data) external pure returns (bytes4) {
        if (how == 0) revert Refused(how, data.length);
        require(how != 1, "a reason that is longer than thirty-two bytes");
        (uint256 first, string memory second) = abi.decode(data[4:], (uint256, string));
        return bytes4(data[:first + bytes(second).length]);
    }

    function silentCalls() external {
        bytes memory data = abi.encodeWithSignature("f(uint256,string)", 1, "ab");
        for (uint256 how = 0; how < 3; how++) {
            try this.refuse(how, data) returns (bytes4 tag) { blob = abi.encode(tag); }
            catch Error(string memory reason) { text = reason; }
            catch (bytes memory output) { blob = output; }
        }
        (bool isDone,) = address(new Child{salt: bytes32(type(uint256).max)}("child")).call(data);
        level = isDone ? int256(1) : -1;
        blob = abi.encode(sha256(data), ecrecover(keccak256(data), 27, bytes32(0), bytes32(0)));
    }
}

contract Child {
    string name;
    constructor(string memory given) { name = given; }
}
