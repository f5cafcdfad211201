"""Neural translation: subwords, training, inference, and exports to other toolkits."""
