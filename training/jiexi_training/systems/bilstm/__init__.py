"""Yuan Lichi's BERT-BiLSTM-CRF."""
