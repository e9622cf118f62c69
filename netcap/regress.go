package netcap

import "gonum.org/v1/gonum/mat"

const (
	// ridge is the penalty on the squared weights of standardised features: a prior with a
	// standard deviation of 0.7. It shares the weight among correlated features.
	ridge = 2
	// interceptRidge leaves the intercept almost free, but keeps the system solvable.
	interceptRidge = 1e-6

	maxNewtonSteps  = 100
	newtonTolerance = 1e-9
)

// regress sets the weights of the terms by ridge logistic regression. The penalised likelihood
// is strictly concave, so Newton's method finds its one maximum. A step costs examples × terms².
func (r *rule) regress(examples []example, withIntercept bool, softness float64) {
	// Column 0 is for the intercept. If it is all zeros, the intercept stays 0.
	design := mat.NewDense(len(examples), 1+len(r.Terms), nil)
	targets := make([]float64, len(examples))
	for i, e := range examples {
		targets[i] = e.target(softness)
		if withIntercept {
			design.Set(i, 0, 1)
		}
		for j := range r.Terms {
			design.Set(i, 1+j, r.Terms[j].zScore(e.Features))
		}
	}

	weights := mat.NewVecDense(1+len(r.Terms), nil)
	for range maxNewtonSteps {
		step, ok := newtonStep(design, targets, weights)
		if !ok {
			break
		}
		// Far from the maximum a whole step can overshoot, so its length is cut to 1.
		length := step.Norm(2)
		weights.AddScaledVec(weights, 1/max(1, length), step)
		if length < newtonTolerance {
			break
		}
	}

	r.Intercept = weights.AtVec(0)
	for j := range r.Terms {
		r.Terms[j].Weight = weights.AtVec(1 + j)
	}
}

// newtonStep solves information × step = gradient, at the given weights.
func newtonStep(design *mat.Dense, targets []float64, weights *mat.VecDense) (step *mat.VecDense, ok bool) {
	n := weights.Len()
	gradient := mat.NewVecDense(n, nil)
	information := mat.NewSymDense(n, nil)
	for j := range n {
		penalty := float64(ridge)
		if j == 0 {
			penalty = interceptRidge
		}
		gradient.SetVec(j, -penalty*weights.AtVec(j))
		information.SetSym(j, j, penalty)
	}

	row := new(mat.VecDense)
	for i, target := range targets {
		row.RowViewOf(design, i)
		p := sigmoid(mat.Dot(row, weights))
		gradient.AddScaledVec(gradient, target-p, row)
		information.SymRankOne(information, p*(1-p), row)
	}

	var cholesky mat.Cholesky
	if !cholesky.Factorize(information) {
		return nil, false
	}
	step = new(mat.VecDense)
	err := cholesky.SolveVecTo(step, gradient)
	return step, err == nil
}
