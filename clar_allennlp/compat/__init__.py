"""What AllenNLP 2.10.1 needs on current libraries. Nothing else knows their versions."""
