module.exports = (deployer) => deployer.deploy(artifacts.require("Token"), 1000);
