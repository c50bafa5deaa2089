// Package stored tests that this build works on what earlier ones have stored, and refuses what later
// ones have. Each directory in testdata is a small shop in one stored format, and never changes.
package stored
