"""The OpenfMRI contrasts of Koyejo & Poldrack (2013)."""
