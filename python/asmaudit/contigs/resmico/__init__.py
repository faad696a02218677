"""ResMiCo (Mineeva et al., PLOS Computational Biology, 2023): its features, network and way of scoring."""
