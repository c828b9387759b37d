"""The Bi-Pose-REN paper's data, baselines and ablation."""
