"""The notation and the words of the course. Every page uses them in these senses."""

# KaTeX, and what it stands for.
SYMBOLS = {
    "n": "The number of features: the columns of the design matrix.",
    "k": "The number of factors: how many numbers each latent vector holds.",
    "f": "The number of fields.",
    "f(i)": "The field that feature $i$ belongs to.",
    "m": "The number of non-zeros in a row.",
    "N": "The number of rows.",
    "i, j": "Two features. A sum over $i<j$ visits each pair once.",
    r"\ell": "One of the $k$ factors.",
    r"\mathbf{x}": "One row of the design matrix; $x_i$ is its value for feature $i$.",
    "y": "The target of a row: a rating, or 1 for a click and 0 for none.",
    r"\hat y": "The model's raw score: the predicted rating, or the log-odds of a click.",
    "w_0": "The global bias, added to every score.",
    "w_i": "The linear weight of feature $i$: its effect whatever else is in the row.",
    "w_{ij}": "The weight of the pair $i, j$. Poly2 learns it; FM and FFM compute it.",
    r"\mathbf{v}_i": r"The latent vector of feature $i$; $v_{i\ell}$ is one of its $k$ numbers.",
    r"\mathbf{v}_{i,f(j)}": "In an FFM, the vector that feature $i$ uses to meet the field of $j$.",
    r"\langle \mathbf{v}_i, \mathbf{v}_j \rangle": "A dot product: an FM's weight for the pair.",
    "V": r"The $n \times k$ matrix whose rows are the latent vectors.",
    "W": r"The $n \times n$ matrix of pair weights; in an FM, $VV^\top$. Its diagonal is unused.",
    "L": "The loss.",
    r"\eta": "The learning rate: the size of a training step.",
    r"\lambda": "The strength of L2 regularisation.",
    r"\sigma": r"The sigmoid, $\sigma(z) = 1/(1+e^{-z})$: it turns a score into a probability.",
}

TERMS = {
    "Active feature": "A feature whose value in this row is not zero.",
    "AdaGrad": "SGD that divides a step by the root of the squared gradients summed so far, so "
    "rare features keep taking large steps.",
    "AUC": "The chance that a random positive scores above a random negative. Guessing gives 0.5.",
    "Baseline": "A simple method to beat, such as the mean rating or the most popular films.",
    "Bias": "A weight that needs no partner: the global $w_0$, or a feature's $w_i$.",
    "Binning": "Turning a number into a category by the range that it falls in.",
    "BPR": "Bayesian personalised ranking: a loss that lifts a liked item above a random other.",
    "Cold start": "Predicting for a user or an item that has no interactions yet.",
    "Context": "Features of the occasion, such as the time or the last film seen.",
    "Cosine similarity": "The dot product of two vectors scaled to length 1: direction alone.",
    "CTR": "Click-through rate: the share of showings that are clicked.",
    "Design matrix": r"The $N \times n$ table of numbers that a model reads.",
    "Divergence": "Training in which each step overshoots and the numbers grow without bound.",
    "Dot product": "Multiply two vectors entry by entry, and add up.",
    "Dummy field": "A field with a single feature, whose value is a number and not 0 or 1.",
    "Early stopping": "Ending training once the validation loss stops falling.",
    "Epoch": "One pass through the training rows.",
    "Factor": "One of the $k$ coordinates of the latent vectors.",
    "Feature": "One column of the design matrix, such as *film = Titanic*.",
    "FFM": "Field-aware factorization machine: a feature has one vector for each field it meets.",
    "Field": "A group of features, usually those made from one column of the original table.",
    "FM": "Factorization machine: a linear model plus a term for each pair of features, weighted "
    "by the dot product of their vectors.",
    "Gibbs sampling": "Drawing each parameter in turn given the rest, and averaging predictions.",
    "Gradient": "How fast the loss rises with each parameter. Training steps the other way.",
    "Hyperparameter": r"A setting chosen before training, such as $k$, $\eta$ or $\lambda$.",
    "Implicit feedback": "Signs of interest, such as clicks, with no stated dislikes.",
    "Interaction": "The joint effect of two features. In recommending, also a user–item event.",
    "L2 regularisation": "A penalty on squared parameters, which pulls them towards zero.",
    "Latent vector": "The $k$ learnt numbers that describe a feature. Also called an embedding.",
    "Leak": "Information that reaches training but would not be known when predicting.",
    "LightFM": "A library for a restricted FM, with only user-side × item-side pairs.",
    "Linear model": r"$w_0 + \sum_i w_i x_i$: no pairs.",
    "Log loss": "The mean of minus the log of the probability given to what really happened.",
    "Loss": "The measure of error that training lowers.",
    "Matrix factorization": "Predicting from a user's vector and an item's: an FM on those alone.",
    "Multi-hot": "An encoding with several active features in one field, such as a film's genres.",
    "NDCG@10": "A score for a top ten that counts early hits for more. The best list gets 1.",
    "Negative sampling": "Drawing items that a user has not touched to stand in for dislikes.",
    "One-hot": "An encoding with a column for each category and a single 1 among them.",
    "Overfitting": "Fitting the noise of the training rows, and so doing worse on new ones.",
    "PCA": "Principal component analysis: the flat view of vectors that keeps the most variance.",
    "PITF": "Pairwise interaction tensor factorization: FFM's ancestor, for user, item and tag.",
    "Planted data": "Rows made by a known model, so that what is learnt can be held to the truth.",
    "Poly2": "A model with a separate weight for every pair of features.",
    "Precision@10": "The share of a user's top ten that are among their held-out likes.",
    "Rank": "The fewest factors that reproduce a matrix exactly.",
    "Recall@10": "The share of a user's held-out likes that reach their top ten.",
    "RMSE": "Root mean squared error, in the units of the target.",
    "Seed": "The number that fixes a run's random choices, so that it can be repeated.",
    "SGD": "Stochastic gradient descent: one small step against the gradient for each row.",
    "Sparsity": "The share of a matrix that is zero or unobserved.",
    "SVM": "Support vector machine. With a degree-2 polynomial kernel it weighs pairs like Poly2.",
    "t-SNE": "A map that keeps neighbours together. Its long distances mean little.",
    "Test rows": "Rows kept out of training and of every choice, for the final score.",
    "Training rows": "The rows that the parameters are fitted to.",
    "Underfitting": "Missing real patterns: a model too small, too restrained or stopped too soon.",
    "Validation rows": "Rows kept out of training and used to choose the hyperparameters.",
    "WARP": "Weighted approximate-rank pairwise loss: draw other items until one scores too close "
    "to the liked item or above it, and step harder the sooner that happens.",
}


def matching(entries: dict[str, str], query: str) -> dict[str, str]:
    words = query.casefold().split()
    return {
        name: meaning
        for name, meaning in entries.items()
        if all(word in f"{name} {meaning}".casefold() for word in words)
    }
