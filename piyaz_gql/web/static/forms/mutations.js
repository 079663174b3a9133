// @ts-check
// Every write that the page makes, and what it reads of the result.

import { EDITABLE } from "../data/fragments.js";

const ERRORS = "userErrors { code message cycle }";
const ADVICE = `${ERRORS} hints { message } nowReady { ref }`;
const EDGE = `${ERRORS} nowReady { ref } edge { statement note }`;

export const MUTATIONS = {
  edgeCreate: `mutation ($input: EdgeCreateInput!) { edgeCreate(input: $input) { ${EDGE} } }`,
  edgeRemove: `mutation ($input: EdgeRemoveInput!) { edgeRemove(input: $input) { ${EDGE} } }`,
  projectCreate: `mutation ($input: ProjectCreateInput!) {
    projectCreate(input: $input) { ${ERRORS} project { identifier } }
  }`,
  projectUpdate: `mutation ($input: ProjectUpdateInput!) {
    projectUpdate(input: $input) { ${ERRORS} }
  }`,
  questionAnswer: `mutation ($input: QuestionAnswerInput!) {
    questionAnswer(input: $input) { ${ADVICE} }
  }`,
  reviewSubmit: `mutation ($input: ReviewSubmitInput!) {
    reviewSubmit(input: $input) { ${ADVICE} task { version } }
  }`,
  taskAcknowledge: `mutation ($input: TaskAcknowledgeInput!) {
    taskAcknowledge(input: $input) { ${ADVICE} }
  }`,
  taskCreate: `mutation ($input: TaskCreateInput!) {
    taskCreate(input: $input) { ${ADVICE} task { ref } }
  }`,
  taskRedo: `mutation ($input: TaskRedoInput!) { taskRedo(input: $input) { ${ADVICE} } }`,
  taskRevert: `mutation ($input: TaskRevertInput!) {
    taskRevert(input: $input) { ${ADVICE} task { ref } }
  }`,
  taskTell: `mutation ($input: TaskTellInput!) { taskTell(input: $input) { ${ERRORS} } }`,
  taskUpdate: `mutation ($input: TaskUpdateInput!) {
    taskUpdate(input: $input) { ${ADVICE} task { ${EDITABLE} } }
  }`,
};
