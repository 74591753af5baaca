"""Make more relation examples, and label them with a teacher over a pretrained encoder."""
