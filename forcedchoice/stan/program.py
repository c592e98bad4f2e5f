"""The compiled Stan program, and the data that describe a model and its priors to it."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, lil_array

from forcedchoice.arrays import Codes
from forcedchoice.stan.answers import StanData
from forcedchoice.stan.toolchain import executable
from forcedchoice.stan.whitening import parameter_data, respondent_data
from forcedchoice.thurstonian import priors as constants
from forcedchoice.thurstonian.fast import Estimate
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.priors import Priors


def compiled_program() -> Path:
    source = Path(__file__).with_name("thurstonian.stan")
    return executable(source, stanc_options={"O1": True})


def stan_data(model: Model, priors: Priors, answers: Codes, estimate: Estimate) -> StanData:
    whitening = parameter_data(model, priors, estimate) | respondent_data(model, answers, estimate.vector)
    return _model_data(model) | _prior_data(model, priors) | whitening


def _model_data(model: Model) -> StanData:
    design = model.design
    log_sd_at = np.zeros(len(design.statements), dtype=int)
    log_sd_at[model.ranked_statements] = np.r_[model.parts.log_sds]
    sums = _threshold_sums(model)
    return {
        "traits": len(design.traits),
        "statements": len(design.statements),
        "slots": len(design.slot_statements),
        "columns": design.columns,
        "slot_statement": design.slot_statements + 1,
        "slot_block": design.slot_blocks + 1,
        "first": design.column_slots[:, 0] + 1,
        "second": design.column_slots[:, 1] + 1,
        "slot_traits": np.eye(len(design.traits))[design.slot_traits],
        "log_sd_at": log_sd_at + 1,
        "has_sd": np.sign(log_sd_at),
        "thresholds": sums.shape[0],
        "terms": sums.nnz,
        "term_sign": sums.data,
        "term_at": sums.indices + 1,
        "term_start": sums.indptr + 1,
        "threshold_column": np.repeat(np.arange(design.columns), design.categories - 1) + 1,
    }


def _prior_data(model: Model, priors: Priors) -> StanData:
    parts, per_column = model.parts, model.design.categories - 1
    length = model.size + len(priors.coefficient_means)
    means, sds, is_gap = np.zeros((3, length))
    sds[parts.log_sds], sds[parts.intercepts] = constants.LOG_SD_SD, constants.INTERCEPT_SD
    means[model.size :], sds[model.size :] = priors.coefficient_means, priors.coefficient_sds
    normal = np.flatnonzero(sds)
    is_gap[parts.thresholds].reshape(-1, per_column)[:, 1:] = 1
    pair_thresholds = (model.design.pair_columns[:, None] * per_column + np.arange(per_column)).ravel()
    return {
        "length": length,
        "coefficients": len(priors.coefficient_means),
        "guides": priors.guides,
        "loading_degrees": constants.LOADING_DEGREES,
        "log_spread_mean": np.log(constants.SPREAD),
        "log_spread_sd": constants.LOG_SPREAD_SD,
        "normals": len(normal),
        "normal_at": normal + 1,
        "normal_mean": means[normal],
        "normal_sd": sds[normal],
        "is_gap": is_gap,
        "pair_thresholds": len(pair_thresholds),
        "pair_threshold_at": pair_thresholds + 1,
        "threshold_sd": constants.THRESHOLD_SD,
        "wishart_degrees": constants.wishart_degrees(len(model.design.traits)),
        "general_power": constants.GENERAL_POWER,
        "bank_people": priors.bank_people,
        "bank_precision": np.linalg.inv(priors.bank_correlations),
    }


def _threshold_sums(model: Model) -> csr_array:
    """(thresholds, vector): the thresholds from the vector, once its log gaps are exponentiated."""
    design, per_column = model.design, model.design.categories - 1
    sums = lil_array((design.columns * per_column, model.size))
    sums[::per_column, model.parts.intercepts] = -design.differences.toarray()[:, model.ranked_slots]
    of_pair = np.vstack([np.ones(per_column), model.gap_signs]).T
    for pair, column in enumerate(design.pair_columns):
        row, place = column * per_column, model.parts.thresholds.start + pair * per_column
        sums[row : row + per_column, place : place + per_column] = of_pair
    return sums.tocsr()
