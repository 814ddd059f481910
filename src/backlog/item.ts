// What every format of task list is read as.

export interface Item {
  prompt: string;
}
